"""What the joint model gives to each of its heads."""

from typing import NamedTuple

from allennlp.common import Lazy
from allennlp.data import Vocabulary

from framesem_allennlp.encoders.lexicon_embedder import LexiconEmbedder
from framesem_allennlp.encoders.sense_switches import SenseSwitches
from framesem_allennlp.encoders.shared_pass import SharedPass
from framesem_allennlp.encoders.word_lessons import WordLessons
from framesem_allennlp.stages.resources import Resources


class Shared(NamedTuple):
    """Inside a tuple, a module is no part of the head that holds it, and is saved only once."""

    vocab: Vocabulary
    folder: str
    resources: Lazy[Resources]
    encoder: SharedPass
    labels: LexiconEmbedder
    lessons: WordLessons
    switches: SenseSwitches
