"""From the user's CAD files to the folder that ``env.parts.source`` names. It starts no simulator."""
