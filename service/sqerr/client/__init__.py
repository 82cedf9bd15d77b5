"""The Python surface. The plain functions are the methods of a client with no URL."""

from sqerr.client.connection import Client as Client

_here = Client()

best_constant = _here.best_constant
bias_variance = _here.bias_variance
compare = _here.compare
decompose = _here.decompose
evaluate = _here.evaluate
gaussian_nll = _here.gaussian_nll
gradient = _here.gradient
gradient_descent = _here.gradient_descent
merge = _here.merge
ols = _here.ols
robust_fit = _here.robust_fit
score = _here.score
summarize = _here.summarize
validation_curve = _here.validation_curve
