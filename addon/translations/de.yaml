configuration:
  install_integration:
    name: Eveflow-Integration installieren
    description: >-
      In der Integration gibst du Aktivierungswörter ein, und sie teilt Eveflow die Namen deiner
      Geräte mit. Die App kopiert sie nach custom_components/eveflow und hält sie aktuell. Eine
      Kopie aus HACS oder eine von dir geänderte bleibt unberührt.
  debug:
    name: Ausführliches Protokoll
    description: Hilft bei der Fehlersuche. Das Protokoll enthält dann auch, was gesagt wurde.
  only:
    name: Angebotene Dienste
    description: >-
      „both“ bietet Aktivierungswörter und Sprache-zu-Text. „wake“ hört nur auf englische
      Aktivierungswörter und braucht viel weniger Arbeitsspeicher und Platz. „asr“ wandelt nur
      Sprache in Text um.
  threads:
    name: Prozessor-Threads
    description: Wie viele Threads die Spracherkennung nutzen darf. Leer lassen für automatisch.
  asr_model:
    name: Modell für Sprache-zu-Text
    description: >-
      Der Name eines Parakeet-Modells auf Hugging Face oder sein Ordner unter /share. Leer lassen
      für nvidia/parakeet-tdt-0.6b-v3.
  wake_model:
    name: Ordner des Schlüsselwortmodells
    description: >-
      Der Ordner eines sherpa-onnx-Schlüsselwortmodells unter /share. Leer lassen, damit das
      Standardmodell heruntergeladen wird.
  wake_engine:
    name: Verfahren für Aktivierungswörter
    description: Leer oder auf „auto“ lassen, außer du möchtest die Verfahren vergleichen.
network:
  10300/tcp: >-
    Wyoming. Home Assistant braucht keinen Port. Trage nur einen ein, wenn sich andere Rechner
    verbinden müssen: Dann kann jeder in deinem Netzwerk Aktivierungswörter und Sprache-zu-Text
    nutzen.
