# Places and things that know how they are used.
actions:
  open_door: {params: [door], duration: 2s}

types:
  house:
    offers:
      bed:
        run:
          repeat:
            - do: sleep()
            - set: self.fatigue -= 0.08

  church:
    offers:
      worship:
        capacity: 60
        run: {do: pray()}

  well:
    capacity: 1
    offers:
      water:
        run: {do: draw_water()}

  # Locked at night, but not to the household or to someone on the way out.
  door:
    capacity: 1
    offers:
      pass:
        when: 6 <= hour < 22 or self.home == object.home or inside(self, object.home)
        run: {do: open_door(object)}

  # The village itself has a brain, which makes the weather.
  village:
    brain:
      - wait: [3h, 6h]
      - random:
          - {weight: 5, run: {set: weather = "fair"}}
          - {weight: 1, run: {set: weather = "rain"}}
