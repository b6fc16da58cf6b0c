"""What every model is built on: `Stage`, its resources, its batches and its metrics."""
