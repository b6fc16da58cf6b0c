// The three stages of SEMAFOR. As in framesem.libsonnet, a config changes the hidden `settings`:
//
//     (import 'semafor_arguments.jsonnet') { settings+: { decoder: 'independent' } }
local framesem = import 'framesem.libsonnet';

// docs/semafor.md says what these mean.
local common = (import 'settings.libsonnet').common {
  batch_size: 16,
  initial_accumulator: 1,
  weight_decay: 0,
};
local defaults = {
  targets: common { epochs: 2, learning_rate: 0.5 },
  frames: common { epochs: 4, learning_rate: 0.1, hash_bits: 22 },
  arguments: common { epochs: 4, learning_rate: 0.03, hash_bits: 22, decoder: 'joint', empty_penalty: 1 },
};

local stage = framesem.experiment {
  local settings = self.settings,
  known_settings+:: std.flatMap(std.objectFields, std.objectValues(defaults)),
  validation_data_loader+: { batch_size: 16 },
  model+: { resources+: { vectors: null }, token_features:: null },
  trainer+: {
    grad_norm: false,
    optimizer: {
      type: 'framesem_adagrad',
      lr: settings.learning_rate,
      initial_accumulator_value: settings.initial_accumulator,
      weight_decay: settings.weight_decay,
    },
    learning_rate_scheduler: null,
  },
};

local log_linear = stage {
  local settings = self.settings,
  model+: { parser: settings.dependency_parser, hash_bits: settings.hash_bits },
};

{
  targets: stage {
    settings:: defaults.targets,
    model+: { type: 'framesem_semafor_targets' },
    // The rules are fixed, so only the scores improve.
    trainer+: { validation_metric: '-loss' },
  },

  frames: log_linear {
    local settings = self.settings,
    settings:: defaults.frames,
    model+: { type: 'framesem_semafor_frames', wordnet: settings.wordnet },
    trainer+: { validation_metric: '+frame_accuracy' },
  },

  arguments: log_linear {
    local settings = self.settings,
    settings:: defaults.arguments,
    model+: { type: 'framesem_semafor_arguments', decoder: settings.decoder, empty_penalty: settings.empty_penalty },
    trainer+: { validation_metric: '+arguments_f1' },
  },
}
