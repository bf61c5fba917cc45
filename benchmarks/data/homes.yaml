# Homes for the benchmark of right actions, model-written. Names stand under their domain, or under
# domain.device_class. A pair under `absent` is a name of the home, and a name that it lacks.
report:
  area: [Kitchen, Living Room, Bedroom, Hall, Study, Bathroom, Dining Room, Garden, Utility Room, Snug, Playroom, Garage]
  floor: [Upstairs, Downstairs]
  light: [Hall light, Desk lamp, Lamp 1, Lamp 2, Lamp 3, Reading light, Floor lamp, Porch light, Bedside lamp, Stair lights,
    Island pendants, Mirror light, Fairy lights, Chandelier, Night light, Govee strip, Nanoleaf, Twinkly, Sconces,
    Priya's lamp, TV backlight, Patio lights, Worktop lights, Lava lamp, Kallax lights, Cellar light]
  switch: [Coffee machine, Gaggia, Kettle, Towel rail, Electric blanket, Pond pump, Dehumidifier, 3D printer, Kasa plug,
    Fish tank, Sprinklers, Christmas tree, Toaster, Wi-Fi router, Socket 4]
  fan: [Tower fan, Extractor, Dyson, Levoit purifier, Loft fan]
  cover.blind: [Left blind, Right blind, Velux]
  cover.curtain: [Bay curtains]
  cover.garage: [Garage door]
  cover.gate: [Side gate]
  lock: [Front door, Back door, Shed lock]
  media_player: [Television, Sonos, Denon, Radio, Projector, Record player]
  climate: [Thermostat, Tado, Underfloor heating]
  vacuum: [Roborock, Dustin]
  scene: [Movie night, Dinner time, Good morning]
  script: [Bedtime routine, Leaving home]
  sensor: [Outdoor humidity, Freezer temperature, Solar power, Car battery]
  binary_sensor.window: [Landing window]
  todo: [Groceries]
  absent: [[Hall light, wall light], [Desk lamp, deck lamp], [Lamp 2, lamp four], [Lamp 3, lamp thirteen], [Floor lamp, door lamp],
    [Porch light, torch light], [Night light, right light], [Stair lights, star lights], [Reading light, heating light],
    [Fairy lights, dairy lights], [Lava lamp, larder lamp], [Pond pump, pool pump], [Fish tank, fuel tank], [Socket 4, socket five],
    [Tower fan, shower fan], [Loft fan, left fan], [Toaster, roaster], [Cellar light, ceiling light], [Radio, radiator],
    [Right blind, white blind], [Side gate, wide gate], [Back door, bath door], [Shed lock, shop lock], [Front door, fridge door]]
# The fitting homes are drawn from these, and from the hard names of names_tuning.tsv.
fit:
  area: [Lounge, Office, Den, Attic, Basement, Nursery, Pantry, Porch, Workshop, Guest Room, Laundry, Gym, Yard, Library, Foyer,
    Master Bedroom, Sun Room, Deck, Mud Room, Landing, Studio, Shower Room, Cellar, Barn]
  floor: [Ground Floor, First Floor, Top Floor, Outside]
  light: [Ceiling light, Table lamp, Wall lamp, Spot 1, Spot 2, Spot 4, Bulb 7, Bulb 8, Light A, Light B, Corner lamp, Sofa lamp, Bar lights,
    Path lights, Pool light, Shelf light, Bed light, Big light, Salt lamp, Sink light, Cot light, Track lights, Tall lamp, Side lamp,
    Door light, Tree lights, Dock light, Main light, Shed light, Hood light, Paper lantern, Flood light, Grow light, Neon sign]
  switch: [Heater, Iron, Charger, Boiler, Fountain, Hot tub, Slow cooker, Bug zapper, Doorbell chime, Plug 5, Plug 9, Rice cooker, Monitor,
    Amplifier, Dryer, Washer, Oven, Sauna, Cat flap, Bird bath, Train set, Baby monitor, Air pump, Heat mat]
  fan: [Ceiling fan, Box fan, Desk fan, Vent, Air filter, Fan 2, Roof fan]
  cover.blind: [North blind, South blind, Roller blind, Blind 3]
  cover.curtain: [Drapes, Long curtain]
  cover.garage: [Car port, Roller door]
  cover.gate: [Main gate, Drive gate]
  lock: [Patio door, Side door, Gun safe, Porch lock, Barn door, Deadbolt]
  media_player: [TV, Stereo, Sound bar, Speaker, Chromecast, Jukebox, Big screen]
  climate: [Heat pump, Air conditioner, Radiator, Furnace]
  vacuum: [Roomba, Robot, Hoover, Rosie]
  scene: [Relax, Party mode, Sunset, Focus, Date night, Game time]
  script: [Lock up, Wake up routine, Feed the cat, Away mode]
  sensor: [Water level, Wind speed, Air quality, Gas meter, Pool temperature, Phone battery]
  binary_sensor.window: [Roof window, Bay window]
  todo: [Chores, Errands]
# The names that speech/commands and speech/commands-other-languages use.
en:
  area: [Kitchen, Office]
  light: [Bed Light, Standing Light]
  lock: [Front Door]
  cover.garage: [Garage Door]
  scene: [Mood Lighting]
  script: [Party Time]
  media_player: [TV]
  climate: [EcoBee]
  sensor: [Outdoor Humidity]
  weather: [New York]
  todo: [Shopping List]
de:
  light: [Lampe]
  cover.garage: [Garagentor]
  scene: [Partymodus]
  script: [Batteriewarnung]
  weather: [New York]
  todo: [Haushalt]
es:
  area: [Cocina, Oficina]
  light: [Lámpara]
  switch: [Interruptor dormitorio]
  lock: [Puerta Principal]
  cover.garage: [Puerta del Garaje]
  scene: [Modo fiesta]
  media_player: [TV]
  climate: [EcoBee]
  sensor: [Humedad Exterior]
fr:
  area: [Bureau, Chambre, Salon]
  floor: [Rez-de-chaussée, Premier Étage]
  light: [Lumière du plafond]
  fan: [Ventilateur de plafond]
  lock: [Porte d'entrée, Entrée]
  scene: [Mode partie]
  vacuum: [Nestor]
it:
  area: [Cucina, Ufficio]
  light: [Lampada]
  cover.garage: [Porta del Garage]
  weather: [New York]
nl:
  area: [Keuken]
  light: [Staande Lamp]
  switch: [Slaapkamerschakelaar]
  lock: [Voordeur]
  cover.garage: [Garagedeur]
  scene: [Feestmodus]
  script: [Stealthmodus]
  media_player: [TV]
  weather: [New York]
ru:
  weather: [Москве]
