"""A command tool: arguments on standard input, the result on standard output."""

import json
import sys

# Made-up readings, so that the example needs no network.
CITIES = {"beijing": (21, "clear"), "oslo": (4, "rain"), "cairo": (33, "clear")}

arguments = json.load(sys.stdin)
city = arguments["city"]
if city.lower() not in CITIES:
    # A failing tool's own words go back to the model.
    sys.exit(f"no station in {city}; there are stations in {', '.join(map(str.title, CITIES))}")

temperature, sky = CITIES[city.lower()]
unit = arguments.get("unit", "celsius")
if unit == "fahrenheit":
    temperature = round(temperature * 9 / 5 + 32)
print(json.dumps({"city": city, "temperature": temperature, "unit": unit, "sky": sky}))
