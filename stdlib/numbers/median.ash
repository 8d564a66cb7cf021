// usage: median(xs)
// help: The middle number, or the mean of the two in the middle. Given rows, an array with each column's.
// topic: Quantiles and histograms
// arguments: 1
// results: number, array

forge median(xs) {
    yield quantile(xs, 0.5);
}
