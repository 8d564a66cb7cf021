// usage: random_exponential()
// help: An exponential number with mean 1.
// topic: Random numbers
// arguments: 0
// results: number

forge random_exponential() {
    yield -log(random());
}
