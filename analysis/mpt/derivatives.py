"""Exact Jacobians and information matrices of a circuit, at one point at a time."""

from typing import NamedTuple

import numpy as np

from trialtree.analysis.compiling import compiled, inner, kernel
from trialtree.analysis.mpt.algebra import Floats
from trialtree.analysis.mpt.likelihood import (
    Circuit,
    Workspace,
    backward,
    forward,
    new_workspace,
)


class Point(NamedTuple):
    """Scratch space for one parameter vector."""

    theta: Floats
    complement: Floats
    work: Workspace
    tangent: Floats
    """Each row of the circuit, differentiated by each parameter."""
    jacobian: Floats
    gradient: Floats
    information: Floats


@inner
def new_point(circuit: Circuit) -> Point:
    size, work = circuit.parameters, new_workspace(circuit, 1)
    tangent = np.empty((len(work.value), size))
    tangent.fill(0.0)
    for k in range(size):
        tangent[k, k], tangent[size + k, k] = 1.0, -1.0
    return Point(
        np.empty((size, 1)),
        np.empty((size, 1)),
        work,
        tangent,
        np.empty((circuit.categories, size)),
        np.empty(size),
        np.empty((size, size)),
    )


@kernel
def move_to(circuit: Circuit, theta: Floats, point: Point) -> None:
    for k in range(circuit.parameters):
        point.theta[k, 0], point.complement[k, 0] = theta[k], 1.0 - theta[k]
    forward(circuit, point.theta, point.complement, point.work)


@kernel
def fill_jacobian(circuit: Circuit, point: Point) -> None:
    size, value, tangent = circuit.parameters, point.work.value, point.tangent
    for node in range(len(circuit.prefix)):
        row, prefix, factor = 2 * size + 1 + node, circuit.prefix[node], circuit.factor[node]
        left, right = value[prefix, 0], value[factor, 0]
        for k in range(size):
            tangent[row, k] = tangent[prefix, k] * right + tangent[factor, k] * left
    jacobian = point.jacobian
    jacobian.fill(0.0)
    for branch in range(len(circuit.branch_row)):
        end, category = circuit.branch_row[branch], circuit.branch_category[branch]
        weight = circuit.branch_weight[branch]
        for k in range(size):
            jacobian[category, k] += weight * tangent[end, k]


@kernel
def fill_information(circuit: Circuit, counts: Floats, point: Point) -> None:
    """The gradient and the negative Hessian of the log-likelihood; counts is one column."""
    backward(circuit, counts, point.work)
    fill_jacobian(circuit, point)
    size, adjoint, tangent = circuit.parameters, point.work.adjoint, point.tangent
    information = point.information
    information.fill(0.0)
    # The probabilities' own curvature: each product bends where its factor meets its prefix.
    for node in range(len(circuit.prefix)):
        prefix, factor = circuit.prefix[node], int(circuit.factor[node])
        weight = adjoint[2 * size + 1 + node, 0]
        j, weight = (factor, -weight) if factor < size else (factor - size, weight)
        for k in range(size):
            information[j, k] += weight * tangent[prefix, k]
    for j in range(size):
        point.gradient[j] = adjoint[j, 0] - adjoint[size + j, 0]
        for k in range(j + 1):
            information[j, k] += information[k, j]
    for c in range(circuit.categories):
        if counts[c, 0] > 0:
            _add_outer(information, point.jacobian, c, point.work.ratio[c, 0] ** 2 / counts[c, 0])
    for j in range(size):
        for k in range(j):
            information[k, j] = information[j, k]


@kernel
def _add_outer(lower: Floats, jacobian: Floats, category: int, weight: float) -> None:
    for j in range(len(lower)):
        scaled = weight * jacobian[category, j]
        if scaled != 0:
            for k in range(j + 1):
                lower[j, k] += scaled * jacobian[category, k]


@kernel
def cholesky(matrix: Floats, size: int) -> bool:
    """Factors the leading lower triangle in place. False if it is not positive definite.

    LAPACK signals that by an exception, and its call costs more than these small matrices do.
    """
    for j in range(size):
        for k in range(j + 1):
            rest = matrix[j, k]
            for m in range(k):
                rest -= matrix[j, m] * matrix[k, m]
            if k < j:
                matrix[j, k] = rest / matrix[k, k]
            elif rest > 0:
                matrix[j, j] = np.sqrt(rest)
            else:
                return False
    return True


@compiled
def differentiate(circuit: Circuit, theta: Floats, counts: Floats) -> tuple[Floats, Floats, Floats]:
    """For each row of theta and counts: Jacobian, gradient and observed information."""
    rows, size, point = len(theta), circuit.parameters, new_point(circuit)
    jacobians = np.empty((rows, circuit.categories, size))
    gradients, informations = np.empty((rows, size)), np.empty((rows, size, size))
    column = np.empty((circuit.categories, 1))
    for row in range(rows):
        for c in range(circuit.categories):
            column[c, 0] = counts[row, c]
        move_to(circuit, theta[row], point)
        fill_information(circuit, column, point)
        for k in range(size):
            gradients[row, k] = point.gradient[k]
            for j in range(size):
                informations[row, j, k] = point.information[j, k]
            for c in range(circuit.categories):
                jacobians[row, c, k] = point.jacobian[c, k]
    return jacobians, gradients, informations


@compiled
def log_jeffreys(circuit: Circuit, theta: Floats, shares: Floats) -> Floats:
    """Half the log determinant of the expected information, for each row of theta.

    ``shares`` gives, for each category, its tree's share of all observations.
    """
    result, point = np.empty(len(theta)), new_point(circuit)
    information, probability = point.information, point.work.probability
    for row in range(len(theta)):
        move_to(circuit, theta[row], point)
        fill_jacobian(circuit, point)
        information.fill(0.0)
        for c in range(circuit.categories):
            if probability[c, 0] > 0:
                _add_outer(information, point.jacobian, c, shares[c] / probability[c, 0])
        if cholesky(information, circuit.parameters):
            result[row] = 0.0
            for k in range(circuit.parameters):
                result[row] += np.log(information[k, k])
        else:
            result[row] = -np.inf
    return result
