"""Datasets: files, frames and arrays, as batches that know where their rows came from."""
