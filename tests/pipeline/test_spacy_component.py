import pytest
import spacy
from spacy.tokens import Doc


@pytest.fixture(scope="module")
def nlp(bundle):
    nlp = spacy.blank("en")
    nlp.add_pipe("framesem", config={"model": str(bundle)})
    return nlp


def test_the_entry_point_alone_finds_the_component_and_the_shipped_model(command):
    program = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('framesem');"
        "print(nlp('Nora handed the ladder to Bob.')._.frames[0].frame)"
    )

    assert command("python", "-c", program).stdout == "Giving\n"


def test_frames_are_on_the_doc_and_fit_its_tokens(nlp):
    doc = nlp("Hm.\n\n  Nora handed  the ladder to Bob.\n")

    (frame,) = doc._.frames
    assert [(span.text, span.label_) for span in doc.spans["frames"]] == [("handed", "Giving")]
    found = [doc.char_span(*argument.spans[0]).text for argument in frame.arguments]
    assert found == ["Nora", "the ladder", "to Bob"]


def test_the_docs_own_tokens_and_sentences_are_used(nlp):
    words = ["Nora", "handed", "the ladder", "to", "Bob", "\n", "We", "left"]
    starts = [True, False, False, False, False, True, True, False]

    doc = nlp(Doc(nlp.vocab, words, sent_starts=starts))

    assert [frame.text for frame in doc._.frames] == ["handed", "left"]
    for frame, sentence in zip(doc._.frames, (doc[:5], doc[6:]), strict=True):
        for start, end in (span for argument in frame.arguments for span in argument.spans):
            assert doc.char_span(start, end) is not None
            assert sentence.start_char <= start < end <= sentence.end_char


def test_pipe_keeps_order_and_frames_survive_serialisation(nlp):
    docs = list(nlp.pipe(["We left.", "", " ", "Nora handed the ladder to Bob."], batch_size=3))

    assert [len(doc._.frames) for doc in docs] == [1, 0, 0, 1]
    assert Doc(nlp.vocab).from_bytes(docs[3].to_bytes())._.frames == docs[3]._.frames
    assert nlp.make_doc("Not parsed.")._.frames is None
