say range_length(3);
