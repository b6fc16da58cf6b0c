"""The `allennlp` command."""


def main() -> int:
    from allennlp.__main__ import run

    run()
    return 0
