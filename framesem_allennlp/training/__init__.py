"""What only training needs: readers, loaders, optimizers, downloads and writing archives."""
