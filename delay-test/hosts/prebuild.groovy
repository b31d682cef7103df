import io.delaywheel.checks.HostRig

def rig = HostRig.prepare(new File(checkout), basedir, new File(usersRepository), localRepositoryPath)
context.put('rig', rig)
context.get('userProperties').putAll(rig.properties())
true
