// usage: _check_options(options, names)
// help: Raises unless the options are none, or a map whose keys are among the names.
// topic: Fitting and solving
// arguments: 2
// results: none

forge _check_options(options, names) {
    given options == none { yield none; }
    _expect(options, "map", "the last argument");
    each key in options {
        local is_known = no;
        each name in names { is_known = is_known or key == name; }
        given not is_known { raise "there is no option \"" + key + "\"; there are " + str(names); }
    }
    yield none;
}
