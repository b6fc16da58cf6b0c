// A joint model with a small recurrent encoder, taught by a larger one with the open heads.
local open = import 'open.libsonnet';

// docs/joint-model.md says what these mean.
local defaults = {
  teacher: 'accurate',
  taught: 'runs/taught',
  taught_per_batch: 32,
  imitation_weight: 4,
  state_size: 256,
  encoder_size: 160,
  encoder_layers: 2,
  encoded_words: 40000,
  head_dropout: 0.1,

  max_vectors: 100000,
  word_size: 64,
  word_min_count: 8,
  word_dropout: 0.05,
  ending_size: 24,
  sense_size: 256,
  hidden_size: 128,
  token_size: 64,
  span_size: 96,
  max_width: 25,

  temperature: 1.3,
  listed_bonus: 0,
  verb_thresholds: { listed: 0.02, new_sense: 0.5, new_word: 0.3 },
  other_thresholds: { listed: 0.4, new_sense: 0.5, new_word: 0.5 },
  open_calibration: { listed: [1.4595, 1.1617], unlisted: [0.8925, -0.015] },

  dropout: 0.1,
  loss_weights: { targets: 0.2, frames: 1, arguments: 1 },
  exemplars_per_batch: 14,
  exemplars_per_unit: 20,
  exemplar_epochs: std.ceil(0.85 * self.epochs),
  longest_exemplar: 32,
  epochs: 14,
  batch_size: 3,
  learning_rate: 0.003,
  warmup_fraction: 0.02,
};

open {
  local config = self,
  local settings = self.settings,
  settings+: defaults,
  known_settings+:: std.objectFields(defaults),

  data_loader+: {
    helpers+: {
      // The teacher has labelled these too, so a few with their own labels are enough.
      sentences+: { per_batch: 2 },
      examples+: { per_batch: 3 },
      semcor:: null,
      wordnet+: { per_batch: 2 },
      trees:: null,
    } + if settings.taught == null then {} else {
      taught: { reader: { type: 'framesem_taught' }, data_path: settings.taught, per_batch: settings.taught_per_batch },
    },
  },
  validation_data_loader+: { batch_size: 32 },
  vocabulary: { min_count: { words: settings.word_min_count, repeated_words: settings.word_min_count } },
  datasets_for_vocab_creation::: ['train'],

  model+: {
    // What the teacher has learned of frames, roles, units and clues needs no encoder.
    initializer: if settings.teacher == null then null else {
      archive: settings.teacher,
      only: ['^labels\\.', '\\.evidence\\.', '^parts\\.targets\\.scorer\\.(units|frames|suffixes|shapes)\\.'],
    },
    resources+: { vectors: settings.vectors },
    encoder: {
      type: 'recurrent',
      token_features: {
        learned: { type: 'learned_words', size: settings.word_size, singleton_dropout: 0, dropout: settings.word_dropout },
        fixed: { type: 'fixed_words' },
        endings: { type: 'endings', size: settings.ending_size, buckets: 4000 },
        capitals: { type: 'endings', size: 6, letters: 1, buckets: 200 },
      } + if settings.encoded_words == 0 then {} else {
        encoded: { type: 'encoded_words', encoder: settings.definition_encoder, size: 80, words: settings.encoded_words },
      },
      hidden_size: settings.encoder_size,
      num_layers: settings.encoder_layers,
      dropout: settings.dropout,
    },
    imitation: if settings.taught == null || settings.imitation_weight == 0 then null else { size: settings.state_size, weight: settings.imitation_weight },
    targets+: { dropout: 0, listed_share: 0.3 },
    frames+: { dropout: settings.head_dropout },
    arguments+: { scorer+: { dropout: 0 } },
  },
  trainer+: { no_grad: [], validation_metric: ['+spans_f1', '+frame_accuracy', '+targets_f1'] },
}
