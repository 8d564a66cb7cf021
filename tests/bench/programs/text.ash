// Strings: building, splitting, searching and scanning.
local scale = num(argv()[1]);

forge report(lines, salt) {
    local text = "";
    local i = 0;
    during i < lines {
        text = text + "item " + str(i * salt % 1000) + ",shelf " + chr(97 + i % 26) + ",in stock\n";
        i++;
    }
    yield text;
}

local checksum = 0;
local round = 0;
during round < 100 * scale {
    each line in split(report(2000, round + 1), "\n") {
        given contains(line, "shelf e") { checksum += len(replace(upper(line), "ITEM", "article")); }
        local i = 0;
        during i < len(line) {
            checksum = (checksum * 31 + ord(line[i])) % 1000003;
            i++;
        }
    }
    round++;
}
say checksum;
