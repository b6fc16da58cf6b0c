// What the stages of `fast` share: only data that may be passed on, and sizes that fit in 20 MB.
{
  settings+: {
    release: 'data/fndata-1.7',
    treebanks: ['data/treebanks/mctb'],
    exemplars_per_unit: 20,
    // From scripts/label-sentences
    model_labelled: 'runs/model-labelled.jsonl',
    model_labelled_per_batch: 16,
    word_size: 48,
    unit_size: 32,
    ending_size: 16,
  },
}
