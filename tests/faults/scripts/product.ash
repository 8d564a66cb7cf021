forge work() {
    yield matrix_mul([[2]], [3]);
}
