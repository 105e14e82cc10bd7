package_name_override: callboard_client
literal_enums: true
# The generator knows neither type, and would leave out what has it.
content_type_overrides:
  application/yaml: application/octet-stream
  text/csv: application/octet-stream
  application/openmetrics-text: text/plain
