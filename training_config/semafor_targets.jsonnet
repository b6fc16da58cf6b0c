// SEMAFOR's targets: every form of a lexical unit, but no preposition (Das et al. 2010).
(import 'lib/semafor.libsonnet').targets
