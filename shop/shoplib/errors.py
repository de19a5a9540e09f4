"""Failures that a service reports to its caller."""


class ServiceError(Exception):
    """A request failed in a way that has an HTTP status."""

    status = 500


class InvalidRequestError(ServiceError):
    status = 400


class NotFoundError(ServiceError):
    status = 404


class UpstreamError(ServiceError):
    status = 502


class UnavailableError(ServiceError):
    status = 503


class DeadlineExceededError(UpstreamError):
    status = 504
