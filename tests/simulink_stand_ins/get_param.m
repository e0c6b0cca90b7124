function workspace = get_param(model, name)
assert(bdIsLoaded(model) && strcmp(name, 'ModelWorkspace'));
workspace = struct();
end
