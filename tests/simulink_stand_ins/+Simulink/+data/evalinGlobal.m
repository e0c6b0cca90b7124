% The environment variable DICTIONARY stands in for a data dictionary that gives every variable that value.
function value = evalinGlobal(model, name)
assert(bdIsLoaded(model));
value = str2double(getenv('DICTIONARY'));
if isnan(value)
    value = evalin('base', name);
end
end
