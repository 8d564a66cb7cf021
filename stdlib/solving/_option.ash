// usage: _option(options, name, fallback)
// help: The option's value, which must have the fallback's type unless that is none.
// topic: Fitting and solving
// arguments: 3
// results: anything

forge _option(options, name, fallback) {
    given options == none { yield fallback; }
    given not has(options, name) { yield fallback; }
    local value = options[name];
    given fallback != none and type(value) != type(fallback) {
        raise "the option \"" + name + "\" is " + exact(value) + ", not a " + type(fallback);
    }
    yield value;
}
