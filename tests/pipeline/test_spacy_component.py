import pytest
import spacy
from spacy.tokens import Doc, DocBin

from framesem_allennlp import FramesemError

TEXT = "We left. Nora handed the ladder to Bob."


@pytest.fixture(scope="module")
def nlp(bundle):
    nlp = spacy.blank("en")
    nlp.add_pipe("framesem", config={"model": str(bundle)})
    return nlp


def test_the_entry_point_alone_finds_the_component_and_the_shipped_model(command):
    program = (
        "import spacy; nlp = spacy.blank('en'); nlp.add_pipe('framesem');"
        "print(*(each.frame for each in nlp('Nora handed the ladder to Bob.')._.frames))"
    )

    assert "Giving" in command("python", "-c", program).stdout.split()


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


def words_of(doc):
    """What the spans point at, which is not what the frames say of themselves."""
    return [
        [doc.text[start:end] for start, end in (*frame.target, *spans)]
        for frame in doc._.frames
        for spans in [[span for argument in frame.arguments for span in argument.spans]]
    ]


def test_frames_follow_their_words_when_docs_are_cut_and_joined(nlp, recwarn):
    doc = nlp(TEXT)
    left, handed = words_of(doc)
    assert handed == ["handed", "Nora", "the ladder", "to Bob"]

    first, second = (part.as_doc(copy_user_data=True) for part in (doc[:3], doc[3:]))

    assert (words_of(first), words_of(second)) == ([left], [handed])
    assert words_of(doc[4:7].as_doc(copy_user_data=True)) == [["handed", "the ladder"]]
    assert words_of(Doc.from_docs([second, first])) == [handed, left]
    assert words_of(Doc.from_docs([nlp("Hm."), doc, doc])) == [left, handed] * 2
    assert not [each for each in recwarn if "W10" in str(each.message)]
    assert len(nlp(Doc.from_docs([doc, doc])).user_data) == 1


def test_a_docbin_keeps_the_frames_as_it_does_those_of_the_first_release(nlp):
    doc, old = nlp(TEXT), nlp.make_doc(TEXT)
    old.user_data["framesem"] = [frame.to_json() for frame in doc._.frames]

    saved = DocBin(docs=[doc, old], store_user_data=True).to_bytes()

    loaded = DocBin().from_bytes(saved).get_docs(spacy.blank("en").vocab)
    assert [each._.frames for each in loaded] == [doc._.frames] * 2
    assert len(doc._.frames) == 2


def test_spans_never_point_at_other_words_when_tokens_are_merged(nlp):
    text = "Nora Jane Smith handed the ladder to Bob."
    ruler = nlp.add_pipe("entity_ruler", first=True)
    ruler.add_patterns([{"label": "PERSON", "pattern": "Nora Jane Smith"}])

    nlp.add_pipe("merge_entities")
    with pytest.warns(UserWarning, match="Put 'framesem' after it"):
        too_late = nlp(text)
    nlp.remove_pipe("merge_entities")
    nlp.add_pipe("merge_entities", before="framesem")
    in_order = nlp(text)
    nlp.remove_pipe("merge_entities"), nlp.remove_pipe("entity_ruler")

    assert not too_late.spans["frames"]
    assert [words[0] for words in words_of(too_late)] == ["handed"]
    assert [span.text for span in in_order.spans["frames"]] == ["handed"]


def test_the_device_reaches_the_model(bundle):
    with pytest.raises(FramesemError, match="cuda:99"):
        spacy.blank("en").add_pipe("framesem", config={"model": str(bundle), "device": "cuda:99"})


def test_the_component_takes_the_filters(bundle):
    nlp = spacy.blank("en")
    config = {"model": str(bundle), "only": "events", "exclude_frames": ["Giving+"]}
    nlp.add_pipe("framesem", config=config)

    doc = nlp("Nora handed the ladder to Bob. We left.")

    assert [frame.text for frame in doc._.frames] == ["left"]
