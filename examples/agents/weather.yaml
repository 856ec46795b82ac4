# A command tool and a fixed result.
#
#   toolstep run examples/agents/weather.yaml
model: gpt-5.4
system: Answer briefly.
prompt: Beijing or Oslo, which is warmer right now?
tools:
  - name: get_weather
    description: Current temperature and sky in one city
    parameters:
      type: object
      properties:
        city: {type: string, description: The city's name in English}
        unit: {type: string, enum: [celsius, fahrenheit]}
      required: [city]
      additionalProperties: false
    command: python3 weather.py
    timeout: 10s
  - name: get_time
    description: The time of day where the user is
    result: "12:00"
