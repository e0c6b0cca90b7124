function answer = bdIsLoaded(model)
global loaded
answer = ~isempty(loaded) && ~isempty(strfind(loaded, [model '.']));
end
