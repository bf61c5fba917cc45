configuration:
  install_integration:
    name: Install the Eveflow integration
    description: >-
      The integration is where you type wake phrases, and it tells Eveflow your devices' names.
      The app copies it to custom_components/eveflow and keeps it up to date. A copy from HACS,
      or one that you have changed, is left alone.
  debug:
    name: Detailed log
    description: Helps to find a fault. The log then includes what was said.
  only:
    name: What to serve
    description: >-
      "both" is wake phrases and speech to text. "wake" only listens for English wake phrases, and
      needs far less memory and disk. "asr" only turns speech into text.
  threads:
    name: Processor threads
    description: How many threads speech recognition may use. Leave it unset to have it chosen.
  asr_model:
    name: Speech-to-text model
    description: >-
      A Parakeet model's name on Hugging Face, or its folder under /share. Leave it unset for
      nvidia/parakeet-tdt-0.6b-v3.
  wake_model:
    name: Keyword model folder
    description: >-
      A sherpa-onnx keyword model's folder under /share. Leave it unset to have the standard
      model downloaded.
  wake_engine:
    name: Wake engine
    description: Leave it unset, or on "auto", unless you are comparing engines.
network:
  10300/tcp: >-
    Wyoming. Home Assistant needs no port. Set one only if other machines must connect: anyone on
    your network can then use the wake and speech-to-text services.
