// Target identification: a classifier over the lexicon's candidates.
(import 'lib/framesem.libsonnet').target_id
