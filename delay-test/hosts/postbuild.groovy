context.get('rig')?.close()
true
