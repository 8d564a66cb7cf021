say 1;
/* this would swallow the rest
say 2;
