# The tools of an MCP server, here one that reads and writes this folder. Needs Node.
#
#   toolstep run examples/agents/files.yaml
model: gpt-5.4
system: Answer from the files that you can read, and change none of them.
prompt: Which cities does weather.py know?
mcp:
  - command: npx -y @modelcontextprotocol/server-filesystem .
    confirm: true
