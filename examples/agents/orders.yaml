# HTTP tools, one of which asks first, and a tool whose result you type.
#
#   python3 examples/agents/orders.py &
#   toolstep run examples/agents/orders.yaml
model: gpt-5.4
system: You help the customers of a bookshop. Look an order up before you speak of it.
prompt: Where is order 481516? If it has not shipped, cancel it.
tools:
  - name: get_order_status
    description: Where an order is, and when it should arrive
    parameters: &order
      type: object
      properties:
        order_id: {type: string, pattern: "^[0-9]{6}$", description: The order's six digits}
      required: [order_id]
    url: http://127.0.0.1:8000/status
  - name: cancel_order
    description: Cancel an order that has not shipped
    parameters: *order
    url: http://127.0.0.1:8000/cancel
    confirm: true
  - name: ask_manager
    description: Ask the shop's manager about anything the other tools cannot settle
    parameters:
      type: object
      properties:
        question: {type: string}
      required: [question]
