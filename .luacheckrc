std = "lua51"
read_globals = { "dlmp" }
max_line_length = 120
exclude_files = { "run/**", ".ci/**", "**/testdata/**" }

-- Editor stubs define the SDK's global and name arguments that they do not use.
files["**/*.d.lua"] = { globals = { "dlmp" }, unused_args = false, max_line_length = false }
