// The data of the `fast` model: only what may be passed on in a package.
{
  settings+: {
    release: 'data/fndata-1.7',
    treebanks: ['data/treebanks/mctb'],
    ending_size: 16,
  },
}
