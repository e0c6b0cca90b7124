function answer = hasVariable(workspace, name)
answer = isfield(workspace, name);
end
