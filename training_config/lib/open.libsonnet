// The open heads, trained over the frozen encoder of an earlier joint model.
local joint = import 'joint.libsonnet';

// docs/joint-model.md says what these mean.
local defaults = {
  earlier_run: 'runs/accurate-listed.tar.gz',
  encoder_cache: 'runs/encoder-states',
  teaching: 'data/teaching',
  lower_layers: [6, 9],
  sense_size: 512,
  hiding: 0.1,
  table_weight: 0.6,
  temperature: 2.4,
  listed_bonus: 0.5,
  verb_thresholds: { listed: 0.02, new_sense: 0.6, new_word: 0.15 },
  other_thresholds: { listed: 0.6, new_sense: 0.5, new_word: 0.5 },
  open_calibration: { listed: [0.9807, 1.1209], unlisted: [0.5662, 0.2676] },

  dropout: 0.35,
  loss_weights: { targets: 0.1, frames: 1, arguments: 0 },
  exemplars_per_batch: 20,
  exemplars_per_unit: 4,
  exemplar_epochs: null,
  longest_exemplar: 16,
  epochs: 3,
  batch_size: 4,
  learning_rate: 0.001,
};

joint {
  local config = self,
  local settings = self.settings,
  settings+: defaults,
  known_settings+:: std.objectFields(defaults),

  local taught(name, labelling, has_all_targets, per_batch) = {
    reader: config.dataset_reader { labelling: labelling, has_all_targets: has_all_targets },
    data_path: '%s/%s.jsonl' % [settings.teaching, name],
    per_batch: per_batch,
  },
  helper_reader+:: { max_tokens: settings.longest_exemplar },
  // An epoch is one pass over the full text, and about one over each of these.
  data_loader+: {
    helpers+: {
      sentences: taught('sentences', 'open', true, 10),
      examples: taught('examples', 'open', false, 9),
      semcor: taught('semcor', 'table', true, 12),
      wordnet: taught('wordnet', 'table', false, 5),
      trees: { reader: config.dataset_reader { max_tokens: 30 }, data_path: settings.train_trees, per_batch: 3 },
    },
  },
  vocabulary: { type: 'from_files', directory: settings.earlier_run },
  datasets_for_vocab_creation:: null,

  model+: {
    initializer: { archive: settings.earlier_run, encoder_cache: settings.encoder_cache },
    resources+: { sense_evidence: settings.teaching + '/sense-evidence.json' },
    encoder+: { lower_layers: settings.lower_layers, dropout: 0 },
    targets+: { type: 'open_targets', dropout: settings.dropout },
    frames: {
      type: 'open_frames',
      hidden_size: settings.hidden_size,
      sense_size: settings.sense_size,
      dropout: settings.dropout,
      hiding: settings.hiding,
      table_weight: settings.table_weight,
      temperature: settings.temperature,
      listed_bonus: settings.listed_bonus,
      verb_thresholds: settings.verb_thresholds,
      other_thresholds: settings.other_thresholds,
      calibration: settings.open_calibration,
    },
  },
  trainer+: {
    no_grad: ['^labels\\.', '^parts\\.arguments\\.', '^parts\\.targets\\.scorer\\.', '^parts\\.frames\\.(from_target|output)\\.'],
    optimizer+: { parameter_groups: null },
    validation_metric: '-loss',
  },
}
