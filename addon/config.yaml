name: Eveflow
slug: eveflow
version: "0.2.0"
description: Wakes on any phrase you type, and gets your devices' names right
arch:
  - aarch64
  - amd64
homeassistant: 2026.10.0
# Before Home Assistant: a satellite that finds no wake word engine there stops listening.
startup: services
discovery:
  - eveflow
  - wyoming
# For the notification that asks for a restart.
homeassistant_api: true
map:
  # Only custom_components/eveflow is written there.
  - type: homeassistant_config
    read_only: false
  - type: share
backup_exclude:
  - models
ports:
  10300/tcp: null
options:
  install_integration: true
  debug: false
  only: both
# Apart from install_integration, each option is the server's flag of that name.
schema:
  install_integration: bool
  debug: bool
  only: list(both|wake|asr)
  threads: int(1,64)?
  asr_model: str?
  wake_model: str?
  wake_engine: list(auto|direct|sherpa|parakeet)?
