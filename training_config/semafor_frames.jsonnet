// SEMAFOR's frames: a log-linear model with a latent prototype (Das et al. 2010).
(import 'lib/semafor.libsonnet').frames
