name: Eveflow
