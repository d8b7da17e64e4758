"""Networks, alignment weights and beam search: tensors only."""
