// What the stages of `fast` share: only data that may be passed on, and sizes that fit in 20 MB.
local labelled = 'runs/model-labelled.jsonl';
{
  local settings = self.settings,
  settings+: {
    release: 'data/fndata-1.7',
    max_vectors: 100000,
    treebanks: ['data/treebanks/mctb'],
    exemplars_per_unit: 20,
    model_labelled: labelled,
    model_labelled_per_batch: 16,
    word_size: 48,
    unit_size: 32,
    ending_size: 16,
  },
  data_loader+: {
    helpers+: if settings.model_labelled == null then {} else {
      model_labelled+: {
        if_missing: { [labelled]: 'The model will be weaker than the shipped one. scripts/recipes/label-sentences writes that file.' },
      },
    },
  },
}
