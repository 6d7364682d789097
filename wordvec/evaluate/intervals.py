"""95% confidence intervals. They treat a set's items as a sample, and the vectors as fixed."""

import math

Interval = tuple[float, float]

Z = 1.959963984540054  # the normal distribution's 97.5% point


def proportion_interval(successes: int, trials: int) -> Interval:
    """Wilson's score interval, which stays within [0, 1] and holds for few trials."""
    centre = successes + Z * Z / 2
    reach = Z * math.sqrt(successes * (trials - successes) / trials + Z * Z / 4)
    scale = trials + Z * Z
    return max(0.0, (centre - reach) / scale), min(1.0, (centre + reach) / scale)


def t_interval(estimate: float, error: float, freedom: int) -> Interval:
    """From a standard error that was itself estimated, with so many degrees of freedom."""
    from scipy.special import stdtrit

    reach = float(stdtrit(freedom, 0.975)) * error
    return estimate - reach, estimate + reach


def correlation_interval(r: float, pairs: int, *, ranks: bool) -> Interval:
    """Var atanh(r) = 1 / (n - 3) (Fisher); for ranks, times 1 + r^2 / 2 (Bonett and Wright)."""
    if pairs <= 3:
        return -1.0, 1.0
    reach = math.tanh(Z * math.sqrt((1 + r * r / 2 if ranks else 1) / (pairs - 3)))
    # tanh(atanh(r) +- atanh(reach)), in a form that also holds at r = +-1
    return (r - reach) / (1 - r * reach), (r + reach) / (1 + r * reach)
