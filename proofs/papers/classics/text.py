"""The order of the report."""

from proofs.papers.classics import discrete, exponentials, mistakes, normals, others, principles, simulations
from proofs.papers.outline import Paper


def write() -> Paper:
    paper = Paper("Classics of maximum likelihood, checked")
    paper.assume("n >= 1")
    with paper.section("Conventions"):
        paper.say("""Samples `x_i` are independent, of size `n`. In each section `f` is the density, `ell` the
            log-likelihood of the sample and `U` the score of one observation. A chain of equations begins with a
            definition in terms of the density, goes on to the formula that SymPy derived, and ends with the textbook's.
            If the last two came out alike, they are printed once.""")
        paper.say("""The first-order bias is that of Cox and Snell. With `K` for the inverse of the information in one
            observation, it is the mean of `K*B/n`, where `B` is spelled out in each case.""")
    for part in (discrete, exponentials, normals, others, principles, simulations, mistakes):
        part.write(paper)
    return paper
