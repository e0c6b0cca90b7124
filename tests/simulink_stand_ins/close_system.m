function close_system(model, saves)
global loaded
assert(bdIsLoaded(model) && saves == 0);
clear global loaded
end
