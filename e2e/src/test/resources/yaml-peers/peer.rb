# Reads or writes YAML with Ruby. Both directions go from standard input to standard output, and
# the other side is JSON.
require "json"
require "yaml"

input = $stdin.read.force_encoding("UTF-8")
print ARGV[0] == "read" ? JSON.generate(YAML.safe_load(input)) : JSON.parse(input).to_yaml
