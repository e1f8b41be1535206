"""Reads or writes YAML with PyYAML, as peer.rb does with Ruby."""

import json
import sys

import yaml

text = sys.stdin.buffer.read()
if sys.argv[1] == "read":
    json.dump(yaml.safe_load(text), sys.stdout)
else:
    yaml.safe_dump(json.loads(text), sys.stdout.buffer, allow_unicode=True, encoding="utf-8")
