// SEMAFOR's arguments: each role picks one span of the dependency parse, or none (Das et al. 2010).
(import 'lib/semafor.libsonnet').arguments
