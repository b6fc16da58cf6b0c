"""The two ways in which SEMAFOR turns the scores of roles and spans into arguments."""

from collections.abc import Sequence

from allennlp.common import Registrable

from framesem_allennlp.semafor.role_assignment import (
    Option,
    best_for_each_role,
    best_without_overlap,
)


class RoleDecoder(Registrable):
    def __call__(self, options: Sequence[Option]) -> list[Option]:
        """At most one option for each role of a frame."""
        raise NotImplementedError


@RoleDecoder.register("independent")
class IndependentDecoder(RoleDecoder):
    """The best span for each role, whatever the other roles take."""

    def __call__(self, options: Sequence[Option]) -> list[Option]:
        return best_for_each_role(options)


@RoleDecoder.register("joint")
class JointDecoder(RoleDecoder):
    """The best set of arguments that do not overlap."""

    def __call__(self, options: Sequence[Option]) -> list[Option]:
        return best_without_overlap(options)
