function load_system(file)
global loaded
loaded = file;
assert(exist(file, 'file') == 2);
end
