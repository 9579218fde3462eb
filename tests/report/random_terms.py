"""Seeded random expressions in the claim language, with the names that are hardest to typeset."""

NAMES = "x y w n M E d e mu sigma phi Phi psi gamma lambda n_1 n1 x_bar beta_hat_1 theta_star rate a_b_c".split()
NUMBERS = "1 2 3 10 0.5 1e-9 2.5e12 pi euler_gamma".split()
FUNCTIONS = "exp exp log log sqrt abs sin atan tanh asinh phi Phi Phiinv erf erfc gamma digamma".split()
ARITHMETIC = "{}+{} {}-{} {}+{}-{} {}*{} {}*{} {}*{}*{} {}/{} {}*{}/{} {}/{}*{} {}/{}/{} -{} {}^2 {}^{}".split()
CALCULUS = [
    "diff({}, x)",
    "diff({}, mu, 2)",
    "diff({}, x, 1, 0)",
    "integral({}, x, 0, oo)",
    "integral({}, y, w, 1)",
    "limit({}, x, 0, right)",
    "limit({}, w, -oo)",
    "sum(x_i*{}, i, 1, n)",
    "prod(x_i+{}, i, 1, n)",
    "polygamma(1, {})",
]


def random_expression(rng, depth):
    if depth == 0 or rng.random() < 0.1:
        return rng.choice(NAMES if rng.random() < 0.7 else NUMBERS)
    kind = rng.random()
    form = (
        rng.choice(ARITHMETIC)
        if kind < 0.65
        else rng.choice(FUNCTIONS) + "({})"
        if kind < 0.9
        else rng.choice(CALCULUS)
    )
    if form == "{}^{}":
        return f"({random_expression(rng, depth - 1)})^({rng.choice(NAMES)}-{random_expression(rng, depth - 1)})"
    return form.format(*(f"({random_expression(rng, depth - 1)})" for _ in range(form.count("{}"))))
