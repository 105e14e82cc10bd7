# A sub-brain above scenes. The game sets `frightened`; whatever the villager was doing is stopped, with its cleanup.
attributes:
  frightened: {type: bool}

actions:
  cower: {duration: 5m}

brains:
  fright:
    granted_by: [villager]
    priority: 90
    when: self.frightened
    run:
      - force_success: {do: go_to(self.home)}
      - do: cower()
      - set: self.frightened = false
